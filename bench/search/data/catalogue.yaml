# An invented catalogue of the kind that one person collects. Each entry is `tool(parameters): description`.
mail:
  send_email(to, subject, body, cc): Send an email to one or more recipients
  search_emails(query, max_results): Search messages in the mailbox by sender, subject or date
  read_email(message_id): Retrieve the content of a specific email
  create_draft(to, subject, body): Save a draft email without sending it
  delete_email(message_id): Permanently delete an email
  modify_labels(message_id, add, remove): Add or remove labels on a message, to archive it or mark it as read
  download_attachment(message_id, attachment_id, path): Download an email attachment to disk
  create_filter(criteria, action): Create a rule that is applied to incoming mail automatically
calendar:
  list-events(calendar_id, time_min, time_max): List events from a calendar within a time range
  create-event(summary, start, end, attendees, location): Create a new calendar event
  update-event(event_id, start, end, summary): Update an existing calendar event
  delete-event(event_id): Delete a calendar event
  get-freebusy(calendars, time_min, time_max): Query free and busy periods of calendars
  respond-to-event(event_id, response): Accept or decline an invitation
chat:
  list_channels(limit): List public channels in the workspace
  post_message(channel_id, text): Post a new message to a channel
  reply_to_thread(channel_id, thread_ts, text): Reply to a specific message thread
  add_reaction(channel_id, timestamp, reaction): Add a reaction emoji to a message
  get_channel_history(channel_id, limit): Get recent messages from a channel
  get_user_profile(user_id): Get detailed profile information for a specific user
  set_status(text, emoji, expiration): Set the presence and status text of the current user
forge:
  create_issue(owner, repo, title, body): Create a new issue in a repository
  list_issues(owner, repo, state, labels): List and filter repository issues
  add_issue_comment(owner, repo, issue_number, body): Add a comment to an existing issue
  create_pull_request(owner, repo, title, head, base): Open a new pull request
  merge_pull_request(owner, repo, pull_number): Merge a pull request
  create_review(owner, repo, pull_number, event): Submit a review that approves a pull request or requests changes
  fork_repository(owner, repo): Fork a repository to your account
  search_code(q): Search for code across repositories
  list_workflow_runs(owner, repo, branch): List continuous integration runs and whether they succeeded
  create_release(owner, repo, tag, notes): Publish a release for a tag
postgres:
  execute_sql(sql): Execute a SQL query against the database
  list_tables(schema): List the tables in a schema
  describe_table(table): Show the columns, types and constraints of a table
  explain_query(sql): Show the execution plan and cost of a query
  get_top_queries(limit): Report the slowest queries by total execution time
  backup_database(path): Dump the database to a file
kubernetes:
  pods_list(namespace): List the pods in a namespace
  pods_log(name, namespace, tail): Get the logs of a pod
  pods_exec(name, command): Execute a command in a pod
  scale_deployment(name, replicas): Change the number of replicas of a deployment
  rollout_undo(name): Roll a deployment back to its previous revision
  nodes_top(): Show CPU and memory consumption of cluster nodes
music:
  playTrack(uri, device): Start playing a track, album or playlist
  pausePlayback(): Pause playback on the active device
  skipToNext(): Skip to the next track
  getNowPlaying(): Get information about the currently playing track
  createPlaylist(name, description): Create a new playlist
  addToQueue(uri): Add a track to the playback queue
  getLyrics(track_id): Fetch the lyrics of a track
payments:
  create_customer(name, email): Create a customer record
  create_invoice(customer, amount, due_date): Create an invoice for a customer
  create_refund(payment_id, amount): Refund a payment in full or in part
  retrieve_balance(): Retrieve the account balance
  cancel_subscription(subscription_id): Cancel a recurring subscription
  create_coupon(percent_off, duration): Create a discount coupon
  list_disputes(limit): List disputed charges
media:
  resize_image(path, width, height): Resize an image to the given dimensions
  remove_background(path): Remove the background from an image
  ocr(path, language): Recognize text in an image
  generate_image(prompt, size): Generate an image from a text prompt
  transcribe_audio(path): Convert speech in an audio file to text
  text_to_speech(text, voice): Synthesize speech from text
  trim_video(path, start, end): Cut a video to a time range
  compress_files(paths, output): Create a zip archive from files
  translate_text(text, target_language): Translate text into another language
travel:
  search_flights(origin, destination, date): Search for flights between two airports
  get_flight_status(flight_number): Get the departure, arrival and delay of a flight
  book_hotel(hotel_id, check_in, check_out, guests): Reserve a hotel room
  rent_car(location, start, end): Find rental cars
  get_visa_requirements(nationality, destination): Look up entry and visa requirements for a country
  get_forecast(city, days): Get the weather forecast for a city
  convert_currency(amount, from, to): Convert an amount between currencies
health:
  get_steps(date): Get the number of steps walked on a day
  get_sleep(date): Get sleep duration and stages
  get_heart_rate(date): Get heart rate measurements
  log_meal(food, calories): Record food eaten and its calories
  log_weight(kilograms): Record body weight
  list_workouts(limit): List recent exercise sessions
ditu:
  maps_geo(address, city): 将详细的结构化地址转换为经纬度坐标
  maps_direction_driving(origin, destination): 驾车路径规划，根据起点和终点返回驾车方案
  maps_direction_transit(origin, destination, city): 公共交通路径规划，包括公交、地铁和火车
  maps_direction_walking(origin, destination): 步行路径规划
  maps_bicycling(origin, destination): 骑行路径规划
  maps_distance(origins, destination): 测量两个地点之间的距离
  maps_around_search(keywords, location, radius): 周边搜索，查找指定位置附近的餐厅、商店等地点
  maps_traffic(road, city): 查询道路的实时拥堵情况
  order_ride(origin, destination): 呼叫出租车或网约车
shouji:
  set_alarm(time, label): 设置闹钟
  make_call(number): 拨打电话
  send_sms(number, text): 发送短信
  find_contact(name): 在通讯录中查找联系人
  take_photo(camera): 使用相机拍照
  capture_screen(): 截取当前屏幕
  set_brightness(level): 调节屏幕亮度
  toggle_torch(enabled): 打开或关闭手电筒
  get_battery(): 查询电池电量和充电状态
  connect_wifi(ssid, password): 连接无线网络
  launch_app(bundle): 启动应用程序
  uninstall_app(bundle): 卸载应用程序
  set_dnd(enabled): 开启或关闭免打扰模式
  get_clipboard(): 读取剪贴板内容
shangcheng:
  goods_query(keyword, sort): 按关键词搜索商品并比较价格
  cart_put(sku, count): 将商品加入购物车
  order_submit(cart_id, address_id): 提交订单并支付
  kuaidi_query(number): 查询快递包裹的物流进度
  aftersale_apply(order_id, reason): 申请退货或退款
  review_query(sku): 查看商品的用户评价
  waimai_order(shop, dishes): 订购外卖，送餐上门
  bill_pay(kind, account): 缴纳水费、电费、燃气费或话费
bangong:
  qingjia_submit(start, end, kind): 提交请假申请
  baoxiao_submit(amount, receipt): 提交费用报销单
  kaoqin_query(month): 查询考勤打卡记录
  room_reserve(room, start, end): 预订会议室
  salary_query(month): 查询工资单
  approval_pending(): 列出等待我审批的申请
  doc_share(doc_id, user): 将云文档共享给同事并设置权限
  print_file(path, copies): 打印文件
